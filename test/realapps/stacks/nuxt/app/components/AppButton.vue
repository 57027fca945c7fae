<template>
  <button><slot /></button>
</template>
