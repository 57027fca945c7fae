const rooms = [{ name: 'Reading room' }];
const say = (text) => { globalThis.document.getElementById('said').textContent = text; };

globalThis.listRooms = () => {
  say(rooms.map((room) => room.name.toUpperCase()).join());
};
globalThis.addEventListener('htmx:responseError', () => say('That did not work.'));
