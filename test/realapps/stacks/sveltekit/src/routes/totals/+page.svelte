<script>
  let { data } = $props();
</script>

<h1>Totals</h1>
<p>The first book is {data.first}.</p>
