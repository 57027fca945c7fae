// What the adapter may call to work a control, and what must be watched from the start to tell what is one.

import { aim, frameOffset, scrollArea } from './aim.js';
import { intercept } from './causes.js';
import { focusedElement } from './dom.js';
import { prepareField, readField, selectOption } from './fields.js';
import { noteListener } from './fragments.js';
import { tabTo } from './keys.js';
import { pointerListeners } from './roles.js';
import { mask } from './values.js';

export const INPUT_METHODS = { aim, frameOffset, scrollArea, prepareField, readField, selectOption, tabTo, maskFocused: () => mask(focusedElement()) };

export function watchControls() {
  intercept(EventTarget.prototype, 'addEventListener', (add, target, [type]) => {
    if (target instanceof Element && /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup)$/.test(type)) pointerListeners.add(target);
    noteListener(type);
    return add();
  });
}
