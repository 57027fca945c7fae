<template>
  <nav><NuxtLink to="/">Desk</NuxtLink> <NuxtLink to="/books">Books</NuxtLink> <NuxtLink to="/loans">Loans</NuxtLink> <NuxtLink to="/totals">Totals</NuxtLink></nav>
  <main><NuxtPage /></main>
</template>
