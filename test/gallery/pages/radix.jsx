import { Checkbox, Dialog, DropdownMenu, Select, Slider, Switch, Tabs } from 'radix-ui';
import { FRUITS, show } from './page.jsx';
import './radix.css';

show(({ tell }) => <>
  <Select.Root onValueChange={(fruit) => tell('Fruit', fruit)}>
    <Select.Trigger aria-label="Fruit"><Select.Value placeholder="Pick one" /></Select.Trigger>
    <Select.Portal><Select.Content className="popup"><Select.Viewport>
      {FRUITS.map((fruit) => <Select.Item key={fruit} value={fruit}><Select.ItemText>{fruit}</Select.ItemText></Select.Item>)}
    </Select.Viewport></Select.Content></Select.Portal>
  </Select.Root>
  <DropdownMenu.Root>
    <DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
    <DropdownMenu.Portal><DropdownMenu.Content className="popup">
      {['Duplicate', 'Share'].map((action) => <DropdownMenu.Item key={action} onSelect={() => tell('Action', action)}>{action}</DropdownMenu.Item>)}
    </DropdownMenu.Content></DropdownMenu.Portal>
  </DropdownMenu.Root>
  <Dialog.Root>
    <Dialog.Trigger>Edit profile</Dialog.Trigger>
    <Dialog.Portal>
      <Dialog.Overlay className="backdrop" />
      <Dialog.Content className="popup dialog" aria-describedby={undefined}>
        <Dialog.Title>Profile</Dialog.Title>
        <label>Nickname <input onChange={(e) => tell('Nickname', e.target.value)} /></label> <Dialog.Close>Done</Dialog.Close>
      </Dialog.Content>
    </Dialog.Portal>
  </Dialog.Root>
  <Tabs.Root defaultValue="a">
    <Tabs.List aria-label="Settings"><Tabs.Trigger value="a">Account</Tabs.Trigger><Tabs.Trigger value="b">Billing</Tabs.Trigger></Tabs.List>
    <Tabs.Content value="a">Your details</Tabs.Content><Tabs.Content value="b">Your invoices</Tabs.Content>
  </Tabs.Root>
  <label><Switch.Root className="toggle" onCheckedChange={(on) => tell('Alerts', on)} /> Alerts</label>
  <label><Checkbox.Root className="toggle" onCheckedChange={(on) => tell('Terms', on)} /> Terms</label>
  <Slider.Root className="slider" defaultValue={[20]} onValueChange={(volume) => tell('Volume', volume)}>
    <Slider.Track className="track" /><Slider.Thumb className="thumb" aria-label="Volume" />
  </Slider.Root>
</>);
