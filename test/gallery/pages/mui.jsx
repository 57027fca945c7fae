import { Autocomplete, Button, Dialog, DialogActions, DialogContent, DialogTitle, FormControlLabel, Menu, MenuItem, Slider, Switch, Tab, Tabs, TextField } from '@mui/material';
import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import { useState } from 'react';
import { FRUITS, show, TOWNS } from './page.jsx';

const items = FRUITS.map((fruit) => <MenuItem key={fruit} value={fruit}>{fruit}</MenuItem>);

show(function Widgets({ tell }) {
  const [anchor, setAnchor] = useState(/** @type {Element | null} */ (null));
  const [editing, setEditing] = useState(false);
  const [tab, setTab] = useState(0);
  return <>
    <TextField select fullWidth label="Fruit" defaultValue="" onChange={(e) => tell('Fruit', e.target.value)}>{items}</TextField>
    <TextField select fullWidth label="Basket" defaultValue={[]} slotProps={{ select: { multiple: true } }} onChange={(e) => tell('Basket', e.target.value)}>{items}</TextField>
    <Autocomplete fullWidth options={TOWNS} onChange={(_, town) => tell('Home', town ?? 'empty')} renderInput={(given) => <TextField {...given} label="Home" />} />
    <Autocomplete fullWidth multiple options={FRUITS} onChange={(_, all) => tell('Jam', all)} renderInput={(given) => <TextField {...given} label="Jam" />} />
    <LocalizationProvider dateAdapter={AdapterDayjs}><DatePicker label="Arrival" onChange={(day) => tell('Arrival', day?.isValid() ? day.format('D MMMM YYYY') : 'empty')} /></LocalizationProvider>
    <Button onClick={(e) => setAnchor(e.currentTarget)}>Actions</Button>
    <Menu anchorEl={anchor} open={anchor !== null} onClose={() => setAnchor(null)}>
      {['Duplicate', 'Share'].map((action) => <MenuItem key={action} onClick={() => { tell('Action', action); setAnchor(null); }}>{action}</MenuItem>)}
    </Menu>
    <Button onClick={() => setEditing(true)}>Edit profile</Button>
    <Dialog open={editing} onClose={() => setEditing(false)}>
      <DialogTitle>Profile</DialogTitle>
      <DialogContent><TextField margin="dense" label="Nickname" onChange={(e) => tell('Nickname', e.target.value)} /></DialogContent>
      <DialogActions><Button onClick={() => setEditing(false)}>Done</Button></DialogActions>
    </Dialog>
    <Tabs value={tab} onChange={(_, to) => setTab(to)}><Tab label="Account" /><Tab label="Billing" /></Tabs>
    <p>{['Your details', 'Your invoices'][tab]}</p>
    <FormControlLabel label="Alerts" control={<Switch onChange={(_, on) => tell('Alerts', on)} />} />
    <Slider aria-label="Volume" defaultValue={20} onChange={(_, volume) => tell('Volume', volume)} />
  </>;
});
