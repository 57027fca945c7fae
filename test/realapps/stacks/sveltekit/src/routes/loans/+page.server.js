import { store } from '../../store.js';

export const load = () => ({ open: store.desk.loans.open });

export const actions = {
  default() {
    store.desk.loans.open += 1;
  },
};
