for (const button of document.querySelectorAll('.repro button')) {
  button.addEventListener('click', async () => {
    const steps = /** @type {HTMLElement} */ (button.nextElementSibling);
    try {
      await navigator.clipboard.writeText(steps.textContent);
      button.textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(steps);
      button.textContent = 'Selected';
    }
    setTimeout(() => {
      button.textContent = 'Copy';
    }, 2000);
  });
}

for (const slider of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('.slider'))) {
  const range = /** @type {HTMLInputElement} */ (slider.querySelector('[type=range]'));
  const layers = /** @type {HTMLElement} */ (slider.querySelector('.layers'));
  const difference = /** @type {HTMLInputElement | null} */ (slider.querySelector('[type=checkbox]'));
  const slide = () => {
    slider.style.setProperty('--at', `${range.value}%`);
    // The difference would hide what the slider does.
    if (difference) difference.checked = false;
    slider.classList.remove('differing');
  };
  range.addEventListener('input', slide);
  difference?.addEventListener('change', () => slider.classList.toggle('differing', difference.checked));
  layers.addEventListener('pointermove', (event) => {
    // A finger that goes up or down is scrolling.
    if (!event.buttons || (event.pointerType === 'touch' && Math.abs(event.movementY) > Math.abs(event.movementX))) return;
    const box = layers.getBoundingClientRect();
    range.valueAsNumber = Math.round((100 * (event.clientX - box.left)) / box.width);
    slide();
  });
}

for (const clip of /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll('.clip'))) {
  const video = /** @type {HTMLVideoElement} */ (clip.querySelector('video'));
  // A browser that will not start a video by itself leaves that to its controls.
  clip.addEventListener('toggle', () => (clip.open ? video.play().catch(() => {}) : video.pause()));
}
