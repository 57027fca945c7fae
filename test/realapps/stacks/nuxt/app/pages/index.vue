<script setup>
const rooms = [{ name: 'Reading room' }];
const said = ref('');
function listRooms() {
  said.value = rooms.map((room) => room.name.toUpperCase()).join();
}
async function count() {
  said.value = await $fetch('/api/count', { retry: 0 }).then((books) => `${books} books.`, () => 'They could not be counted.');
}
</script>

<template>
  <div>
    <h1>Desk</h1>
    <p class="note">Ask us anything.</p>
    <AppButton @click="listRooms">Rooms</AppButton>
    <AppButton @click="count">Count</AppButton>
    <AppButton @click="said = 'Nine to five.'">Hours</AppButton>
    <p role="status">{{ said }}</p>
  </div>
</template>

<style scoped>
.note {
  color: #333;
}
</style>
