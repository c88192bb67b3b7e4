// Times one program and writes the milliseconds to descriptor 3. Starting a process costs more the larger its parent is,
// so if the benchmark did this itself, its own memory would be added to F and flatter every ratio.
const { spawnSync } = require('node:child_process');
const { writeSync } = require('node:fs');

const [program, ...args] = process.argv.slice(2);
spawnSync('git', ['--version'], { stdio: 'ignore' });
const start = performance.now();
const { status } = spawnSync(program, args, { stdio: 'inherit' });
writeSync(3, String(performance.now() - start));
process.exitCode = status ?? 1;
