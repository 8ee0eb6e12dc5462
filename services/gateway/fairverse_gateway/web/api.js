export class ServiceError extends Error {
  constructor(message, isDown) {
    super(message);
    this.isDown = isDown;
  }
}

/** Keeps this writer on one variant during a rollout. */
export const session = (sessionStorage["fairverse.session"] ??= Math.random().toString(36).slice(2));

let declinedKey = false;

/** A GET when there is no body. */
export async function call(route, body, signal) {
  const key = sessionStorage["fairverse.key"];
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const post = { method: "POST", body: JSON.stringify(body) };
  let response, reply;
  try {
    response = await fetch(`v1/${route}`, { signal, headers, ...(body && post) });
    reply = await response.json();
  } catch {
    throw new ServiceError("the server cannot be reached", true);
  }
  if (response.status === 401 && !declinedKey) {
    // Another call may have asked while this one was on its way.
    const known = sessionStorage["fairverse.key"];
    const given = known !== key ? known : prompt("This server needs an API key:")?.replace(/[^ -~]/g, "").trim();
    declinedKey = !given;
    if (given) return (sessionStorage["fairverse.key"] = given), call(route, body, signal);
  }
  if (!response.ok) throw new ServiceError(reply.error.message, response.status >= 429);
  return reply;
}

/** For what does not change while the page is open. A failure is not remembered. */
function once(route) {
  let reply;
  return async () => (reply ??= await call(route));
}

export const poets = once("poets");
export const bundle = once("bundle");
