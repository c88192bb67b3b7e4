import { on, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import * as nexus from '../../lib/index.ts';
import { id, onBranch, revise } from '../support/reviewing.ts';
import { project, Sandbox } from '../support/sandbox.ts';
import { serve } from '../support/serving.ts';
import { remote, sync } from '../support/team.ts';

async function socketTo({ port, secret }, options = {}) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/live`, ['nexus', secret], options);
  await once(socket, 'open');
  onTestFinished(() => socket.terminate());
  return socket;
}

/** With headers that fetch does not let a caller set. */
async function statusOf({ port, secret }, path: string, headers, body = ['{}']) {
  const sent = request({
    host: '127.0.0.1',
    port,
    path,
    method: 'POST',
    headers: { Authorization: `Bearer ${secret}`, ...headers },
  });
  sent.on('error', () => {});
  for (const chunk of body) sent.write(chunk);
  const [{ statusCode }] = await once(sent.end(), 'response');
  sent.destroy();
  return statusCode;
}

it('runs the operations of the library, with the errors of the CLI', async () => {
  const sandbox = await project();
  const server = await serve(sandbox);
  const created = await server.post('createTask', JSON.stringify({ title: 'Login', tags: ['bug'] }));
  expect(await server.call('showTask', { id: 'login' })).toEqual(sandbox.json('show', 'login'));

  const unknown = await server.post('showTask', '{"id":"logim"}');
  expect([unknown.status, await unknown.json()]).toEqual([
    404,
    JSON.parse(sandbox.run(['show', 'logim', '--json']).stderr),
  ]);
  expect((await server.post('createTask', '{"title"')).status).toBe(400);

  await server.call('undoTransaction', { transaction: created.headers.get('Nexus-Transaction') });
  expect(await sandbox.ids()).toEqual([]);
});

it('offers nothing that reads or writes a path of the caller’s choosing, or sets the clone up', async () => {
  const server = await serve(await project());
  const names =
    'importTasks addAttachments saveAttachments markCheckWithEvidence configure manageHooks deinitialize constructor';
  for (const name of names.split(' '))
    expect([name, (await server.post(name, '{}')).status]).toEqual([name, 404]);
});

it('needs the secret, its own Host and its own Origin', async () => {
  const sandbox = await project();
  const [server, other] = [await serve(sandbox), await serve(sandbox)];
  const create = (headers) => statusOf(server, '/api/createTask', headers, ['{"title":"In"}']);
  expect(await create({ Authorization: '' })).toBe(401);
  expect(await create({ Authorization: `Bearer ${other.secret}` })).toBe(401);
  expect(await create({ Host: `rebound.example:${server.port}` })).toBe(403);
  expect(await create({ Origin: other.origin })).toBe(403);
  expect(await create({ Origin: 'null' })).toBe(403);
  expect(await sandbox.ids()).toEqual([]);
  expect(await create({ Origin: server.origin })).toBe(200);
  const isShown = async (address: string) => (await (await fetch(address)).text()).includes('"title":"In"');
  expect(
    await Promise.all(
      [server.address('/'), server.origin, `${server.origin}/?token=${other.secret}`].map(isShown),
    ),
  ).toEqual([true, false, false]);

  await expect(socketTo({ ...server, secret: other.secret })).rejects.toThrow('403');
  await expect(socketTo(server, { origin: other.origin })).rejects.toThrow('403');
  await expect(socketTo(server, { headers: { Host: 'rebound.example' } })).rejects.toThrow('403');
});

it('refuses bodies and socket messages past their limits, and goes on', async () => {
  const server = await serve(await project());
  expect(await statusOf(server, '/api/createTask', { 'Content-Length': 2 ** 30 })).toBe(413);
  expect(await statusOf(server, '/api/createTask', {}, Array(17).fill(' '.repeat(2 ** 20)))).toBe(413);
  const socket = await socketTo(server);
  socket.send('x'.repeat(2000));
  expect((await once(socket, 'close'))[0]).toBe(1009);
  expect((await server.call('listTasks')).tasks).toEqual([]);
});

it('says why it cannot start', async () => {
  const sandbox = await project();
  const { port } = await serve(sandbox);
  expect(sandbox.run(['serve', '--port', port]).stderr).toContain(`port ${port} is in use`);
  expect(sandbox.run(['serve', '--host', '0.0.0.0']).stderr).toContain('is not a loopback address');
  expect(new Sandbox().run(['serve']).stderr).toContain('git repository');
});

it('logs by level, with no secret and no text of a task', async () => {
  const sandbox = await project();
  const logOf = async (...args: string[]) => {
    const server = await serve(sandbox, ...args);
    await fetch(server.address('/'));
    await fetch(`${server.origin}/${server.secret}`);
    await server.call('createTask', { title: 'Confidential' });
    await server.post('listTasks', '{}', { Authorization: 'Bearer guess' });
    const { status, stderr } = await server.stop();
    expect(status).toBe(0);
    expect(stderr).not.toMatch(new RegExp(`${server.secret}|confidential|guess`, 'i'));
    return stderr;
  };
  expect(await logOf()).toMatch(
    /^\S+ info  POST \/api\/createTask 200 \d+ms\n\S+ warn  POST \/api\/listTasks 401 \d+ms unauthorized\n$/,
  );
  const debug = await logOf('--log-level', 'debug', '--log-file', 'board.log');
  expect(debug).toContain('debug GET / 200');
  expect(readFileSync(join(sandbox.dir, 'board.log'), 'utf8')).toBe(debug);
});

it('pushes what the CLI, a hook and a fetch change', async () => {
  const team = remote();
  const [ada, bob] = [await team.join('Ada'), await team.join('Bob')];
  await ada.create('Untouched');
  const messages = on(await socketTo(await serve(ada)), 'message');
  const after = async (work: () => unknown) => {
    await work();
    for (;;) {
      const delta = JSON.parse((await messages.next()).value[0]);
      if (!delta.everything) return delta;
    }
  };
  const { tasks } = await after(() => ada.json('create', 'Login'));
  expect(tasks).toMatchObject([{ id: 'login', status: 'todo' }]);
  expect((await after(() => ada.commit('Fix it\n\nCloses: login'))).tasks).toMatchObject([
    { id: 'login', status: 'done' },
  ]);
  expect((await after(() => nexus.removeTasks(ada.context, { id: 'login' }))).removed).toEqual([
    tasks[0].uid,
  ]);
  await bob.create('From afar');
  await sync(bob);
  expect((await after(() => ada.git('fetch', '--quiet'))).tasks).toMatchObject([{ id: 'from-afar' }]);
});

it('serves an attachment only to its ticket, in ranges, and never as a page of the board', async () => {
  const sandbox = await project();
  await sandbox.create('Login');
  const server = await serve(sandbox);
  const form = new FormData();
  for (const path of ['clip.mp4', 'other.txt', 'run.exe', 'site/index.html', 'site/app.js'])
    form.append(path, new Blob(['0123456789']));
  expect((await server.post('attachFiles?id=login', form)).status).toBe(200);
  const addressOf = async (path: string) => {
    const ticket = await server.call('viewAttachment', { id: 'login', path });
    expect(String(ticket.port)).not.toBe(server.port);
    return `http://127.0.0.1:${ticket.port}${ticket.path}`;
  };
  const [clip, site] = [await addressOf('clip.mp4'), await addressOf('site/index.html')];
  const part = await fetch(clip, { headers: { Range: 'bytes=2-4' } });
  expect([part.status, part.headers.get('Content-Type'), await part.text()]).toEqual([
    206,
    'video/mp4',
    '234',
  ]);
  expect((await fetch(new URL('other.txt', clip))).status).toBe(403);
  expect((await fetch(new URL('app.js', site))).status).toBe(200);
  expect((await fetch(new URL('../other.txt', site))).status).toBe(403);
  expect((await fetch(new URL('..%2Fother.txt', site))).ok).toBe(false);
  expect((await fetch(await addressOf('run.exe'))).headers.get('Content-Disposition')).toMatch(/^attachment/);
});

it('names files from the top, when it is started in a subfolder', async () => {
  const sandbox = await onBranch({ 'a.txt': 'top\n', 'sub/a.txt': 'inner\n' });
  await revise(sandbox, { 'a.txt': 'top 2\n', 'sub/a.txt': 'inner 2\n' });
  const server = await serve(sandbox.at('sub'));
  expect((await server.call('addComment', { id, file: 'a.txt', line: 1, text: 'Why?' })).file).toBe('a.txt');
});
