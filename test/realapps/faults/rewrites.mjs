// The kinds of rewrite that the lists of faults share. Each leaves alone a body that it does not recognise.

/** Replaces `from` in the answer, as String.replace does. */
export const swap = (on, from, to) => ({ on, response(res) { res.body = res.body.replace(from, to); } });

/** Adds declarations to the first rule that the app has for `selector`. */
export function style(on, selector, declarations) {
  const rule = new RegExp(`${selector.replace(/[.*+?()[\]]/g, '\\$&')}\\s*\\{`);
  return swap(on, rule, `$&${declarations.split(';').map((one) => `${one} !important;`).join('')}`);
}

/** Changes the rows of the page's last table, as a wrong query on the server would. */
export const rows = (on, change) => swap(on, /(.*<tbody>)(.*?)(?=<\/tbody>)/s, (all, before, body) => {
  const old = body.match(/<tr\b.*?<\/tr>/gs) ?? [];
  const changed = change([...old]).join('');
  return changed === old.join('') ? all : before + changed;
});

/** Changes the fields of a posted form. `get` fetches a page as the same user. */
export const form = (on, change) => ({
  on,
  async request(req, get) {
    const fields = new URLSearchParams(req.body);
    const old = fields.toString();
    await change(fields, () => get(req.url));
    if (fields.toString() !== old) req.body = fields.toString();
  },
});

/** A step that fails unless a script's expression is true in the page. */
export const holds = (expression) => `eval "if (!(${expression})) throw 'not so'"`;

/** The same, of `e`, the first element that matches `selector`, with its box `box` and its computed style `css`. */
export const looks = (selector, expression) => holds(`[document.querySelector('${selector}')].every((e, i, all, box = e.getBoundingClientRect(), css = getComputedStyle(e)) => ${expression})`);
