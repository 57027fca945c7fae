export function Field({ label, ...rest }) {
  return (
    <label className="block py-1">
      {label} <input className="min-h-9 rounded border border-gray-500 px-2" {...rest} />
    </label>
  );
}
