// distorted-image: a picture that is stretched out of its proportions.

import { isMoving } from '#page/survey.js';
import { suspect } from '#page/suspects.js';
/** @import { Check } from '#page/examine.js' */

/** @type {Check} */
export default {
  rule: 'distorted-image',
  layout: true,
  find: (items) => items.flatMap((item) => {
    const { el, style } = item;
    if (!(el instanceof HTMLImageElement) || !item.visible || style.objectFit !== 'fill') return [];
    const { width, height, naturalWidth, naturalHeight } = el;
    // A strip of a few pixels is made to be stretched.
    if (Math.min(width, height) < 12 || Math.min(naturalWidth, naturalHeight) < 8) return [];
    const stretch = (width / height) / (naturalWidth / naturalHeight);
    if (Math.max(stretch, 1 / stretch) < 1.15 || Math.abs(width - width / stretch) < 4 || isMoving(item)) return [];
    const svg = /\.svg($|[?#])|^data:image\/svg/.test(el.currentSrc) ? el.currentSrc : '';
    return [{ el, svg, suspects: () => [suspect(el, stretch > 1 ? 'width min-width height max-height aspect-ratio' : 'height min-height width max-width aspect-ratio')], what: `is stretched to ${width}x${height} from ${naturalWidth}x${naturalHeight}` }];
  }),
};
