import type * as v from 'valibot';
import { defineOperation, EVERY_SURFACE, validate, type Operation } from './operation.ts';
import type { Transaction } from './transaction.ts';
import { write } from './write.ts';

/** An operation that is one step of a transaction: alone it gets its own, and in a batch it shares one. */
export interface Mutation<Schema extends v.GenericSchema, Output> extends Operation<Schema, Output> {
  within(transaction: Transaction, input: unknown): Promise<Output>;
}

export function defineMutation<Schema extends v.GenericSchema, Output>(definition: {
  name: string;
  input: Schema;
  apply: (transaction: Transaction, input: v.InferOutput<Schema>) => Output | Promise<Output>;
}): Mutation<Schema, Output> {
  const { name, input: schema, apply } = definition;
  const operation = defineOperation({
    name,
    input: schema,
    surfaces: EVERY_SURFACE,
    run: (context, input) => write(context, { operation: name }, (transaction) => apply(transaction, input)),
  });
  const within = async (transaction: Transaction, input: unknown): Promise<Output> =>
    apply(transaction, validate(name, schema, input));
  return Object.assign(operation, { within });
}
