export class ServiceError extends Error {
  constructor(message, isDown) {
    super(message);
    this.isDown = isDown;
  }
}

/** A GET when there is no body. */
export async function call(route, body, signal) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response, reply;
  try {
    response = await fetch(`v1/${route}`, { signal, ...(body && post) });
    reply = await response.json();
  } catch {
    throw new ServiceError("the server cannot be reached", true);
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
