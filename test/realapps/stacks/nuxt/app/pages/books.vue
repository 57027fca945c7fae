<script setup>
const route = useRoute();
const { data: books } = await useFetch('/api/books', { query: { sort: computed(() => route.query.sort) } });
</script>

<template>
  <div>
    <h1>Books</h1>
    <table>
      <thead><tr><th>Title</th><th><NuxtLink to="/books?sort=pages">Pages</NuxtLink></th></tr></thead>
      <tbody><tr v-for="book in books" :key="book.id"><td>{{ book.title }}</td><td>{{ book.pages }}</td></tr></tbody>
    </table>
    <p>In all: {{ books.reduce((sum, book) => sum + book.pages, 0) }} pages</p>
  </div>
</template>
