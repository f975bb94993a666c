import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { Run } from "../../support/repo.ts";
import { eventually } from "./gitea.ts";

/**
 * Stands where Gitea's runner would, which no registry has. Gitea itself decides which jobs run, and gives each its
 * workflow, event and token. This does the checkout, and runs the other steps' scripts with `host`, in `folder`.
 */
export async function registerRunner(gitea, host, folder) {
  const call = async (method, body, headers = {}) => {
    const response = await fetch(`${gitea.url}/api/actions/runner.v1.RunnerService/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return response.json();
  };
  const { data } = await gitea.api("POST", "/user/actions/runners/registration-token");
  const { runner } = await call("Register", { name: "test", token: data.token, labels: ["ubuntu-latest"] });
  const identity = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };

  const runSteps = ({ id, context, secrets }, steps) => {
    const filled = (text) =>
      String(text).replace(/\$\{\{(.*?)\}\}/g, (_, expression) => {
        const optional = expression.replace(/\.(?=[a-z_])/gi, "?.");
        return new Function("github", "secrets", `return ${optional}`)(context, secrets) ?? "";
      });
    const [clone, eventPath] = [join(folder, `task-${id}`), join(folder, `event-${id}.json`)];
    writeFileSync(eventPath, JSON.stringify(context.event));
    const names = ["event_name", "ref", "repository", "server_url", "api_url"];
    const env = {
      ...Object.fromEntries(names.map((name) => [`GITHUB_${name.toUpperCase()}`, context[name].replace(/\/$/, "")])),
      ...{ GITEA_ACTIONS: "true", GITHUB_ACTIONS: "true", GITHUB_EVENT_PATH: eventPath },
    };
    const [checkout, ...scripts] = steps;
    const login = `http.extraheader=Authorization: Basic ${btoa(`x-access-token:${context.token}`)}`;
    host.git("clone", "-q", "--no-checkout", "-c", login, `${gitea.url}/${context.repository}.git`, clone);
    const job = host.at(clone);
    job.git("fetch", "-q", "origin", checkout.with.ref ? filled(checkout.with.ref) : context.sha);
    job.git("checkout", "-q", "--detach", "FETCH_HEAD");
    let output = "";
    for (const step of scripts) {
      const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, filled(value)]));
      const run = job.with({ ...env, ...own }).run("bash", ["-eo", "pipefail", "-c", step.run]);
      output += run.output;
      if (run.status !== 0) return new Run(run.status, output, "");
    }
    return new Run(0, output, "");
  };

  /** Runs each job that waits, and gives the runs by the jobs' names. Those not in `only` end as skipped. */
  const runWaitingJobs = async (only = undefined) => {
    const runs = {};
    for (;;) {
      const { task } = await call("FetchTask", {}, identity);
      if (!task) return runs;
      const [[name, { steps }]] = Object.entries(parse(Buffer.from(task.workflowPayload, "base64").toString()).jobs);
      const run = !only || only.includes(name) ? runSteps(task, steps) : undefined;
      if (run) runs[name] = run;
      const result = run ? (run.status === 0 ? "RESULT_SUCCESS" : "RESULT_FAILURE") : "RESULT_SKIPPED";
      await call("UpdateTask", { state: { id: task.id, result, stoppedAt: new Date().toISOString() } }, identity);
    }
  };

  /** Waits until the jobs of these names have run. */
  const jobs = async (...names) => {
    const runs = {};
    await eventually(names.join(), async () => {
      Object.assign(runs, await runWaitingJobs(names));
      return names.every((name) => runs[name]) || undefined;
    });
    return runs;
  };
  return { runWaitingJobs, jobs };
}
