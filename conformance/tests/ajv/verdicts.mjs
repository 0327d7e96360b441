// Reads {schemas: {uri: schema}, checks: [[uri, value], ...]} on stdin, and prints Ajv's verdict on each check.
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";

const { schemas, checks } = JSON.parse(readFileSync(0, "utf8"));
const ajv = new Ajv({ strictTypes: false, strictTuples: false, ownProperties: true });
for (const [uri, schema] of Object.entries(schemas)) ajv.addSchema(schema, uri);
console.log(JSON.stringify(checks.map(([uri, value]) => ajv.validate(uri, value))));
