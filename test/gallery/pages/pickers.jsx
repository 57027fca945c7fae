import { useState } from 'react';
import DatePicker from 'react-datepicker';
import 'react-datepicker/dist/react-datepicker.css';
import Select from 'react-select';
import { FRUITS, show, TOWNS } from './page.jsx';

const options = (/** @type {string[]} */ all) => all.map((value) => ({ value, label: value }));
const styles = { container: (/** @type {object} */ usual) => ({ ...usual, width: '100%' }) };

show(function Widgets({ tell }) {
  const [day, setDay] = useState(/** @type {Date | null} */ (new Date(2026, 2, 2)));
  return <>
    <label htmlFor="fruit">Fruit</label>
    <Select inputId="fruit" styles={styles} isSearchable={false} options={options(FRUITS)} onChange={(one) => tell('Fruit', one?.value)} />
    <label htmlFor="basket">Basket</label>
    <Select inputId="basket" styles={styles} isMulti options={options(FRUITS)} onChange={(all) => tell('Basket', all.map((one) => one.value))} />
    <label htmlFor="home">Home</label>
    <Select inputId="home" styles={styles} options={options(TOWNS)} onChange={(one) => tell('Home', one?.value)} />
    <label htmlFor="day">Day</label>
    <DatePicker id="day" selected={day} onChange={(/** @type {Date | null} */ to) => { setDay(to); tell('Day', to?.toLocaleDateString('en-GB', { dateStyle: 'long' }) ?? 'empty'); }} />
  </>;
});
