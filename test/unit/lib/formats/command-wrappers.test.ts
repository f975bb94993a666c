import { expect, test } from "vitest";
import { forbidCommand } from "../../../../src/core/guards/kinds/forbid-command.ts";
import { isPowerShell } from "../../../../src/lib/formats/powershell.ts";

test.for([
  "npx prisma@6",
  "npx -y @acme/prisma@6.1.0",
  "npx -p prisma@6 prisma",
  "npm exec -w api -- prisma",
  "pnpm exec prisma",
  "pnpm --filter api exec prisma",
  "pnpm -w exec prisma",
  "pnpm dlx prisma@latest",
  "pnpm prisma",
  "yarn prisma",
  "yarn --cwd api run prisma",
  "yarn workspace api prisma",
  "yarn workspace api exec prisma",
  "yarn dlx -q prisma",
  "corepack pnpm exec prisma",
  "bunx --bun prisma",
  "bun x prisma",
  "bun run prisma",
  "uv run prisma",
  "uv --directory api run --with rich -- prisma",
  "uv tool run prisma==0.15",
  "uvx --from prisma-py prisma",
  "poetry -C api run prisma",
  "pipenv run prisma",
  "conda run -n api prisma",
  "bundle exec prisma",
  "mise exec -- prisma",
  "mise x node@22 python@3 -- npx prisma",
  "direnv exec . prisma",
  "nix develop .#api -c prisma",
  "dotenv -e .env.test -- prisma",
  "npx.cmd prisma",
  "& .\\node_modules\\.bin\\prisma.ps1",
])("a forbidden command is seen in %s", (start) => {
  expect(forbidCommand.refuses("^prisma migrate reset", `${start} migrate reset`)).toBe(true);
  expect(forbidCommand.refuses("^prisma migrate reset", `${start} migrate dev`)).toBe(false);
});

test.for(["npx -c 'ls && rm x'", "pnpm -c exec 'rm x'", "mise exec node@22 -c 'rm x'", "npm exec rm -- x"])(
  "%s runs rm",
  (line) => expect(forbidCommand.refuses("^rm x", line)).toBe(true),
);

test.for([
  ["^prisma", "pnpm add prisma"],
  ["^prisma", "yarn add -D prisma@6"],
  ["^prisma", "yarn why prisma"],
  ["^prisma", "npm run prisma"],
  ["^prisma", "pnpm run prisma"],
  ["^prisma", "pnpm --filter prisma test"],
  ["^prisma", "npx -p prisma tsc"],
  ["^prisma", "uv add prisma"],
  ["^prisma", "uv run --with prisma pytest"],
  ["^prisma", "mise exec prisma@6 -- node -v"],
  ["^prisma", "mise install prisma"],
  ["^prisma", "bundle info prisma"],
  ["^rm ", "pnpm rm lodash"],
  ["^rm ", "yarn workspace api rm lodash"],
  ["^rm ", "npx jest -c 'rm x'"],
  ["^npm ", "yarn npm audit"],
  ["^pip ", "uv pip install rich"],
])("%s does not refuse %s", ([pattern, line]) => expect(forbidCommand.refuses(pattern, line)).toBe(false));

test("a runner under spares stays allowed, and no other", () => {
  const refuses = (line) => forbidCommand.refuses("^pytest", line, { spares: ["uv run pytest", "poetry run ruff"] });
  expect(["uv run pytest -x", "pytest", "sudo pytest", "poetry run pytest"].map(refuses)).toEqual([
    false,
    true,
    true,
    true,
  ]);
});

test.for([
  ["git status", "win32", true],
  ["git status", "linux", false],
  ["cd api; & git status", "linux", true],
  ["& git commit -m 'a << b'", "linux", true],
  ["if true; then git push; fi", "win32", false],
  ["sleep 1 & git status", "linux", false],
  ["git commit -F- <<EOF\n& more\nEOF", "win32", false],
])("%j on %s is PowerShell: %s", ([line, platform, expected]) => expect(isPowerShell(line, platform)).toBe(expected));
