<script setup>
const { data, refresh } = await useFetch('/api/loans');
const refusal = ref('');
const lend = () => $fetch('/api/loans', { method: 'POST' }).then(() => refresh(), () => { refusal.value = 'That did not work.'; });
</script>

<template>
  <div>
    <h1>Loans</h1>
    <p>Open loans: {{ data.open }}</p>
    <button @click="lend">Lend one</button>
    <p role="alert">{{ refusal }}</p>
  </div>
</template>
