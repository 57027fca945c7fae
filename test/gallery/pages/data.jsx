import { useVirtualizer } from '@tanstack/react-virtual';
import { AllCommunityModule, createGrid } from 'ag-grid-community';
import { useEffect, useRef } from 'react';
import { show } from './page.jsx';

const ROWS = Array.from({ length: 200 }, (_, i) => ({ part: `Part ${i + 1}`, bin: `Bin ${i * 7 % 200 + 1}`, stock: i * 37 % 211 + 1 }));

show(function Widgets({ tell }) {
  const list = useRef(/** @type {HTMLDivElement | null} */ (null));
  const grid = useRef(/** @type {HTMLDivElement | null} */ (null));
  const rows = useVirtualizer({ count: 10000, getScrollElement: () => list.current, estimateSize: () => 36 });
  useEffect(() => {
    if (!grid.current) return;
    createGrid(grid.current, {
      rowData: ROWS, defaultColDef: { flex: 1 }, columnDefs: [{ field: 'part' }, { field: 'bin', editable: true }, { field: 'stock' }],
      onCellValueChanged: ({ data }) => tell(data?.part ?? '', `in ${data?.bin}`),
    }, { modules: [AllCommunityModule] });
  }, []);
  return <>
    <div ref={list} style={{ width: '100%', height: 180, overflow: 'auto' }}>
      <div style={{ height: rows.getTotalSize(), position: 'relative' }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <button key={index} style={{ position: 'absolute', height: 32, transform: `translateY(${start}px)` }} onClick={() => tell('Order', index + 1)}>Order {index + 1}</button>
        ))}
      </div>
    </div>
    <div ref={grid} style={{ width: '100%', height: 300 }} />
  </>;
});
