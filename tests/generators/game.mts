// Play a game with openapi-fetch and the types that openapi-typescript generates.

import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

declare const process: { argv: string[] };

type Schemas = components["schemas"];
type Answer<T> = { data?: T; error?: Schemas["ProblemDocument"] };

const api = createClient<paths>({ baseUrl: process.argv[2] });

function accepted<T>({ data, error }: Answer<T>): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

function refused({ error }: Answer<unknown>): [number, string] {
  if (error === undefined) throw new Error("It was not refused.");
  return [error.status, error.code];
}

function move({ decision, keeps }: Schemas["TurnView"]): Schemas["Command"] {
  const [best] = [...keeps].sort((a, b) => b.points - a.points);
  if (!best) return { type: "roll", decision };
  return { type: best.can_bank ? "bank" : "roll", decision, keep: best.dice };
}

async function headersOf(name: string) {
  const { token } = accepted(await api.POST("/v1/guests", { body: { name } }));
  return { Authorization: `Bearer ${token}` };
}

function send(seat: number, body: Schemas["Command"]) {
  const params = { path: { table } };
  return api.POST("/v1/tables/{table}/commands", { params, headers: seats[seat], body });
}

const seats = [await headersOf("Ana"), await headersOf("Bo")];
const { id: table } = accepted(
  await api.POST("/v1/tables", {
    headers: seats[0],
    body: { preset: "classic", rules: { target: 2000, opening: 0 } },
  }),
);
accepted(await send(1, { type: "join" }));
const notHost = await send(1, { type: "start" });
accepted(await send(0, { type: "start" }));
accepted(await send(0, { type: "ready" }));
let view = accepted(await send(1, { type: "ready" })).table;
while (view.turn) view = accepted(await send(view.turn.seat, move(view.turn))).table;

const params = { path: { table: "0".repeat(24) } };
const missing = await api.GET("/v1/tables/{table}", { params });
console.log(JSON.stringify({ table, refusals: [refused(notHost), refused(missing)] }));
