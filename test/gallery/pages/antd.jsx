import { AutoComplete, Button, DatePicker, Dropdown, Form, Input, Modal, Select, Slider, Switch, Tabs } from 'antd';
import { useState } from 'react';
import { FRUITS, show, TOWNS } from './page.jsx';

const options = (/** @type {string[]} */ all) => all.map((value) => ({ value }));

show(function Widgets({ tell }) {
  const [editing, setEditing] = useState(false);
  /** @param {Record<string, any>} changed */
  const onChange = (changed) => Object.entries(changed).forEach(([name, value]) => tell(name, value?.format?.('D MMMM YYYY') ?? value ?? 'empty'));
  const field = (/** @type {string} */ name, /** @type {import('react').ReactNode} */ widget) => <Form.Item name={name} label={name}>{widget}</Form.Item>;
  return <>
    <Form style={{ width: '100%' }} onValuesChange={onChange}>
      {field('Fruit', <Select options={options(FRUITS)} placeholder="Pick one" />)}
      {field('Basket', <Select mode="multiple" options={options(FRUITS)} />)}
      {field('Stop', <Select options={options(TOWNS)} />)}
      {field('Home', <AutoComplete options={options(TOWNS)} showSearch={{ filterOption: true }} />)}
      {field('Day', <DatePicker />)}
      {field('Alerts', <Switch />)}
      {field('Volume', <Slider ariaLabelForHandle="Volume" />)}
    </Form>
    <Dropdown trigger={['click']} menu={{ items: ['Duplicate', 'Share'].map((key) => ({ key, label: key })), onClick: ({ key }) => tell('Action', key) }}><Button>Actions</Button></Dropdown>
    <Button onClick={() => setEditing(true)}>Edit profile</Button>
    <Modal title="Profile" open={editing} okText="Done" onOk={() => setEditing(false)} onCancel={() => setEditing(false)}>
      <Input aria-label="Nickname" onChange={(e) => tell('Nickname', e.target.value)} />
    </Modal>
    <Tabs items={[{ key: 'a', label: 'Account', children: 'Your details' }, { key: 'b', label: 'Billing', children: 'Your invoices' }]} />
  </>;
});
