import { isOneOf } from '../../model/collections.ts';
import { taskGraph } from '../../tasks/graph.ts';
import { defineCommand } from '../command.ts';
import { usageError } from '../parse.ts';
import { graphDot, graphMermaid, graphTree } from '../render/graph.ts';

const FORMATS = ['tree', 'mermaid', 'dot'] as const;

export const graph = defineCommand({
  summary: 'Draw dependencies and epics',
  usage: ['[ID] [OPTIONS]'],
  description:
    'With an ID it draws all that the task waits for, and all that waits for it. With none, every open task that has a link.',
  arity: [0, 1],
  completes: ['id'],
  options: {
    format: { type: 'text', value: 'FORMAT', describe: 'tree (default), mermaid or dot', completes: FORMATS },
    all: { type: 'flag', short: 'a', describe: 'Closed tasks too' },
  },
  examples: [
    ['nexus graph ship-2-0', 'What stands between us and shipping'],
    ['nexus graph --format dot | dot -Tsvg > tasks.svg', 'A picture, with Graphviz'],
  ],
  async run({ context, args: [id], options: { format = 'tree', all }, screen }) {
    if (!isOneOf(FORMATS, format))
      throw usageError('graph', `'${format}' is not a format. Use ${FORMATS.join(', ')}`);
    const result = await taskGraph(context, { id, all });
    return {
      json: result,
      text: () => ({ tree: graphTree, mermaid: graphMermaid, dot: graphDot })[format](result, screen),
      hints:
        result.nodes.length === 0
          ? ['No open task has a dependency or a parent. Add one with `nexus deps ID --add OTHER`.']
          : [],
    };
  },
});
