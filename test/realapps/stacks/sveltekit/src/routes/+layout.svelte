<script>
  import '../app.css';
  let { children } = $props();
</script>

<nav><a href="/">Desk</a> <a href="/books">Books</a> <a href="/loans">Loans</a> <a href="/totals">Totals</a></nav>
<main>{@render children()}</main>
