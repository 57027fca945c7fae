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
