// The connection to uidebug. Each side proves that it has the secret, and neither sends it.

/** @param {string} secret @param {string[]} parts @returns {Promise<string>} */
async function prove(secret, ...parts) {
  const bytes = (/** @type {string} */ text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey('raw', bytes(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  const mac = await crypto.subtle.sign('HMAC', key, bytes(parts.join('|')));
  return [...new Uint8Array(mac)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * Connects with the secret, or with a pairing code, from which the secret then follows.
 * @param {{port: number, secret: string, pairing?: boolean}} settings
 * @param {(message: any, socket: WebSocket) => void} [receive] gets what comes once uidebug has proved itself
 * @returns {Promise<{socket: WebSocket, secret: string}>}
 */
export function connect({ port, secret, pairing = false }, receive) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/`);
  const nonce = crypto.randomUUID();
  /** @type {string | undefined} */
  let challenge;
  let trusted = false;
  let turn = Promise.resolve();
  return new Promise((resolve, reject) => {
    /** @param {string} data */
    const take = async (data) => {
      const message = JSON.parse(data);
      if (trusted) return receive?.(message, socket);
      if (challenge === undefined) {
        challenge = String(message.challenge);
        return socket.send(JSON.stringify({ nonce, pairing, proof: await prove(secret, 'extension', challenge, nonce) }));
      }
      trusted = message.proof === (await prove(secret, 'uidebug', challenge, nonce));
      if (!trusted) throw new Error(`What listens on port ${port} is not the uidebug that this extension is paired with.`);
      resolve({ socket, secret: pairing ? await prove(secret, 'secret', challenge, nonce) : secret });
    };
    socket.onmessage = ({ data }) => {
      turn = turn.then(() => take(data)).catch((error) => {
        socket.close();
        reject(error);
      });
    };
    socket.onclose = ({ reason }) => turn.then(() => reject(new Error(reason || `uidebug is not listening on port ${port}.`)));
  });
}
