// Writes static/server.d.ts from the schemas of the server's debug binary. With --check, only compares.

import { readFile, writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";
import { startServer } from "../browser/support/server.js";

const FILE = new URL("../../static/server.d.ts", import.meta.url);
const COMMAND = "cargo build && npm run types:server";
const BANNER = `// The server's messages and HTTP answers, from /schema.json and /openapi.json.
// Do not edit. To generate it again: ${COMMAND}`;

/** Every named schema of both documents. Where they share a name, they share the schema. */
async function readSchemas() {
  const server = await startServer();
  try {
    const messages = await server.get("schema.json");
    const api = await server.get("openapi.json");
    return { ...api.components.schemas, ...messages.$defs };
  } finally {
    await server.stop();
  }
}

function withoutNull(schema) {
  if (Array.isArray(schema.type)) schema.type = schema.type.filter((type) => type !== "null");
  if (schema.enum) schema.enum = schema.enum.filter((value) => value !== null);
  if (schema.anyOf) schema.anyOf = schema.anyOf.filter(({ type }) => type !== "null");
  return schema;
}

/** A `JSON.parse` reviver, which sees each schema after those inside it. */
function simplify(key, schema) {
  // The page learns the games from the server, so it takes any name.
  if (key === "game" && schema.enum) return { type: "string" };
  // A field that may be left out is left out, and never sent as null.
  if (schema?.type === "object") {
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      if (!schema.required?.includes(name)) schema.properties[name] = withoutNull(field);
    }
  }
  // The generator knows a tuple only by its older keyword.
  if (schema?.prefixItems) return { ...schema, items: schema.prefixItems };
  if (typeof schema?.$ref !== "string") return schema;
  // The generator does not read a $ref with fields beside it.
  const { $ref, ...rest } = schema;
  const target = { $ref: `#/$defs/${$ref.split("/").at(-1)}` };
  return rest.properties ? { allOf: [target, rest] } : target;
}

const $defs = JSON.parse(JSON.stringify(await readSchemas()), simplify);
// It only adds conditions to ServerMessage, which TypeScript cannot express.
delete $defs.FromServer;
const root = { anyOf: Object.keys($defs).map((name) => ({ $ref: `#/$defs/${name}` })), $defs };
const options = { bannerComment: BANNER, additionalProperties: false, style: { printWidth: 120 } };
const types = `${await compile(root, "Anything", options)}\nexport as namespace Server;\n`;

if (!process.argv.includes("--check")) {
  await writeFile(FILE, types);
} else if (types !== (await readFile(FILE, "utf8"))) {
  console.error(`static/server.d.ts is not what the server describes. Run: ${COMMAND}`);
  process.exitCode = 1;
}
