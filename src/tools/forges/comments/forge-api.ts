import { setTimeout } from "node:timers/promises";
import { EXIT, errorCode, Failure } from "../../../lib/base/errors.ts";
import { clip, oneLine } from "../../../lib/base/text.ts";

const TIMEOUT_SECONDS = 20;
const LONGEST_WAIT_SECONDS = 60;
const MOST_TRIES = 3;

export interface ApiAnswer {
  data: unknown;
  hasNextPage: boolean;
}

/** `status` is undefined if the forge gave no usable answer. */
export class ApiFailure extends Failure {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(EXIT.cannotVerify, message);
  }
}

/** How long a rate limit asks us to wait. Undefined for any other answer. */
function secondsOfLimit({ status, headers }: Response): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.has("retry-after")) return Number(headers.get("retry-after"));
  if (headers.get("x-ratelimit-remaining") === "0")
    return Math.max(1, Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000);
  return status === 429 ? LONGEST_WAIT_SECONDS : undefined;
}

/** A forge's JSON API. No failure holds the token, and no redirect is followed with it. */
export class ForgeApi {
  constructor(
    private readonly root: string,
    private readonly token: string,
    private readonly timeoutSeconds = TIMEOUT_SECONDS,
  ) {}

  async call(method: string, path: string, body?: object): Promise<ApiAnswer> {
    const failure = (cause: string, status?: number): ApiFailure =>
      new ApiFailure(clip(oneLine(`${method} ${path} ${cause}`.replaceAll(this.token, "[token]")), 400), status);
    for (let tries = 1; ; tries++) {
      const { response, text } = await this.send(method, path, body).catch((error: Error) => {
        const cause = errorCode(error.cause) ?? error.name;
        throw failure(`got no answer (${cause === "TimeoutError" ? `in ${this.timeoutSeconds} seconds` : cause}).`);
      });
      const { ok, status, headers } = response;
      if (ok) {
        try {
          return { data: JSON.parse(text || "null"), hasNextPage: /rel="next"/.test(headers.get("link") ?? "") };
        } catch {
          throw failure("was not answered with JSON.");
        }
      }
      const limit = secondsOfLimit(response);
      // A POST that met a server's error may have been stored all the same.
      const wait =
        limit ?? (status >= 500 && method !== "POST" ? Number(headers.get("retry-after") ?? tries) : undefined);
      if (wait !== undefined && wait <= LONGEST_WAIT_SECONDS && tries < MOST_TRIES) await setTimeout(wait * 1000);
      else if (limit !== undefined) throw failure("met the forge's rate limit.");
      else throw failure(`was answered with ${status}: ${text}`, status);
    }
  }

  private async send(method: string, path: string, body?: object): Promise<{ response: Response; text: string }> {
    const response = await fetch(this.root.replace(/\/$/, "") + path, {
      method,
      headers: {
        authorization: `Bearer ${this.token}`,
        accept: "application/json",
        "content-type": "application/json",
        "user-agent": "ledgerline",
      },
      body: body && JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(this.timeoutSeconds * 1000),
    });
    return { response, text: await response.text() };
  }
}
