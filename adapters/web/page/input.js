// What the adapter may call to work a control, and what must be watched from the start to tell what is one.

import { aim, frameOffset, scrollArea } from './aim.js';
import { focusedElement } from './dom.js';
import { sinceStirred } from './effects.js';
import { keyTaken, pasteCode, prepareField, readField, selectOption } from './fields.js';
import { offerFile, readOffer, withdrawOffer } from './files.js';
import { watchInternals } from './internals.js';
import { tabTo } from './keys.js';
import { watchListeners } from './listeners.js';
import { holdStill, keepPace } from './pace.js';
import { endPress, watchPresses } from './press.js';
import { seek } from './seek.js';
import { focusSegment } from './segments.js';
import { readSlider } from './sliders.js';
import { mask } from './values.js';

export const INPUT_METHODS = {
  aim, frameOffset, scrollArea, seek, endPress, holdStill, keepPace, sinceStirred,
  prepareField, keyTaken, pasteCode, focusSegment, readField, selectOption, readSlider, tabTo, maskFocused: () => mask(focusedElement()),
  offerFile, readOffer, withdrawOffer,
};

export function watchControls() {
  watchPresses();
  watchListeners();
  watchInternals();
}
