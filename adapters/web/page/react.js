// What React has yet to render. It renders a transition, such as a router's, in slices and after waits of its own.

/** The lanes of transitions, in React 18 and 19. */
const TRANSITIONS = 0x3fffc0;

/** @returns {{pendingLanes: number, suspendedLanes: number}[]} */
function roots() {
  const places = [document, document.body, ...[...document.body?.children ?? []].slice(0, 20)];
  return places.flatMap((place) => {
    const key = place && Object.keys(place).find((name) => name.startsWith('__reactContainer$'));
    return (key && Reflect.get(place, key)?.stateNode) || [];
  });
}

let suspendedBefore = 0;

/** What is waiting as an action begins is not that action's. */
export function noteSuspended() {
  suspendedBefore = roots().reduce((lanes, root) => lanes | root.suspendedLanes, 0);
}

/** @param {boolean} awaitsData whether a transition that waits for something counts @returns {boolean} */
export function isRendering(awaitsData) {
  return roots().some(({ pendingLanes, suspendedLanes }) => pendingLanes & (~suspendedLanes | (awaitsData ? TRANSITIONS & ~suspendedBefore : 0)));
}
