<script>
  import Button from '../Button.svelte';
  const rooms = [{ name: 'Reading room' }];
  let said = $state('');
  function listRooms() {
    said = rooms.map((room) => room.name.toUpperCase()).join();
  }
  async function count() {
    const answer = await fetch('/api/count');
    said = answer.ok ? `${await answer.json()} books.` : 'They could not be counted.';
  }
</script>

<h1>Desk</h1>
<p class="note">Ask us anything.</p>
<Button onclick={listRooms}>Rooms</Button>
<Button onclick={count}>Count</Button>
<Button onclick={() => { said = 'Nine to five.'; }}>Hours</Button>
<p role="status">{said}</p>

<style>
  .note {
    color: #333;
  }
</style>
