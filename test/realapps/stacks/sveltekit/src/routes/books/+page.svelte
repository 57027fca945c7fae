<script>
  let { data } = $props();
</script>

<h1>Books</h1>
<table>
  <thead><tr><th>Title</th><th><a href="?sort=pages">Pages</a></th></tr></thead>
  <tbody>{#each data.books as book (book.id)}<tr><td>{book.title}</td><td>{book.pages}</td></tr>{/each}</tbody>
</table>
<p>In all: {data.books.reduce((sum, book) => sum + book.pages, 0)} pages</p>
