// Compiled against the generated types, and never run.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

const api = createClient<paths>();
const params = { path: { id: "A" } };

/** Compiles only when the value has this type. */
declare function is<Type>(value: Type): void;

await api.POST("/merge-gate", { body: { topic_ref: "agent/a" } });
await api.POST("/predispatch", { body: { topic_ref: "agent/a" } });
await api.POST("/merge-train", { body: {} });
await api.POST("/matrix");
await api.POST("/plan");
await api.PUT("/tasks", { body: [{ id: "A" }] });
await api.PATCH("/tasks/{id}", { params, body: { status: "completed" } });
await api.POST("/tasks/{id}/claim", { params, body: { owner: "ann" } });
await api.POST("/tasks/{id}/release", { params });
await api.POST("/completions", { body: { task_id: "A", agent: "ann" } });
await api.POST("/handoffs", { body: { from: "A", to: "B" } });
await api.POST("/verify", { body: { topic_ref: "agent/a" } });
await api.POST("/conflicts/{id}/resolve", { params, body: { resolution: "fixed" } });
await api.GET("/conflicts", { params: { query: { blocking: true, count: false } } });

// @ts-expect-error A claim needs its owner.
await api.POST("/tasks/{id}/claim", { params, body: {} });
// @ts-expect-error A field with a default keeps its type.
await api.POST("/predispatch", { body: { advisory: "yes" } });
// @ts-expect-error No such resolution.
await api.POST("/conflicts/{id}/resolve", { params, body: { resolution: "done" } });
// @ts-expect-error It is a boolean.
await api.GET("/conflicts", { params: { query: { blocking: "true" } } });

const { data: page, error } = await api.GET("/history");
is<string | undefined>(error?.code);
for (const event of page?.items ?? []) {
  is<number>(event.seq);
  if (event.type === "conflict.detected") is<boolean>(event.data.blocking);
  if (event.type === "conflict.escalated") is<string>(event.data.conflict.conflict_id);
  if (event.type === "task.blocked") is<string[]>(event.data.blocked_wp_ids);
  // @ts-expect-error That is a field of another type of event.
  if (event.type === "task.blocked") is<boolean>(event.data.blocking);
  // @ts-expect-error No such type.
  if (event.type === "task.bloked") break;
}

const exported = await api.GET("/history", { params: { query: { format: "csv" } }, parseAs: "text" });
is<string | undefined>(exported.data);

// As from `/events`, or a line of an export.
declare const streamed: components["schemas"]["TypedEvent"];
if (streamed.type === "check.merge_gate") is<boolean>(streamed.data.clean);
