export class ServiceError extends Error {
  constructor(message, isDown) {
    super(message);
    this.isDown = isDown;
  }
}

/** Keeps this writer on one variant during a rollout. */
export const session = (sessionStorage["fairverse.session"] ??= Math.random().toString(36).slice(2));

let declinedKey = false;

function unreachable() {
  throw new ServiceError("the server cannot be reached", true);
}

/** A GET when there is no body. Gives the response, if it is a success. */
async function send(route, body, signal, accept) {
  const key = sessionStorage["fairverse.key"];
  const headers = { accept, "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const post = { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`v1/${route}`, { signal, headers, ...(body && post) }).catch(unreachable);
  if (response.ok) return response;
  const reply = await response.json().catch(unreachable);
  if (response.status === 401 && !declinedKey) {
    // Another call may have asked while this one was on its way.
    const known = sessionStorage["fairverse.key"];
    const given = known !== key ? known : prompt("This server needs an API key:")?.replace(/[^ -~]/g, "").trim();
    declinedKey = !given;
    if (given) return (sessionStorage["fairverse.key"] = given), send(route, body, signal, accept);
  }
  throw new ServiceError(reply.error.message, response.status >= 429);
}

export async function call(route, body, signal) {
  return (await send(route, body, signal, "application/json")).json().catch(unreachable);
}

/** Reads server-sent events, which `EventSource` cannot POST for. `onData` gets the unnamed ones; `done` is the reply. */
export async function stream(route, body, signal, onData) {
  const response = await send(route, body, signal, "text/event-stream");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ; ) {
    const { value, done } = await reader.read().catch(unreachable);
    if (done || signal.aborted) unreachable();
    const events = (unread + value).split("\n\n");
    unread = events.pop();
    for (const event of events) {
      const [, name, json] = event.match(/^(?:event: (\w+)\n)?data: (.*)$/s);
      const data = JSON.parse(json);
      if (name === "done") return data;
      if (name === "error") throw new ServiceError(data.error.message, true);
      onData(data);
    }
  }
}

/** For what does not change while the page is open. A failure is not remembered. */
function once(route) {
  let reply;
  return async () => (reply ??= await call(route));
}

export const poets = once("poets");
export const bundle = once("bundle");
