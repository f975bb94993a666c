import type { Answer } from "../../../tools/clients/event.ts";
import type { Checkout } from "../agent-checkout.ts";

/** Under `mode: warn` nothing is refused, and the agent is only told. */
export function refusalOf({ policy }: Checkout, reason: string): Answer {
  return policy.mode === "warn"
    ? { context: `Ledgerline is on trial, and would otherwise refuse this. ${reason}` }
    : { refusal: reason };
}
