<script>
  import { enhance } from '$app/forms';
  let { data } = $props();
</script>

<h1>Loans</h1>
<form method="POST" {@attach enhance()}><p>Open loans: {data.open}</p><button>Lend one</button></form>
