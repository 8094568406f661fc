// Calls to the JSON API.

export class ApiError extends Error {
  /** `status` is 0 when the server did not answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function queryString(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => ![undefined, null, ""].includes(value));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const address = (name, parameters = {}) => `api/${name}${queryString(parameters)}`;
export const get = (name, parameters) => call(address(name, parameters));

export function send(method, name, body = {}, headers = {}) {
  const options = { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json", ...headers } };
  return call(address(name), options);
}

async function call(url, options) {
  const response = await fetch(url, options).catch((error) => {
    throw new ApiError(0, error.message);
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new ApiError(response.status, body.error ?? response.statusText);
}
