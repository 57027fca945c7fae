<script setup>
const { data: books } = await useFetch('/api/books');
const first = books.value[0].title;
</script>

<template>
  <div>
    <h1>Totals</h1>
    <p>The first book is {{ first }}.</p>
  </div>
</template>
