export function Button({ className = '', ...rest }) {
  return <button className={`min-h-9 rounded bg-blue-700 px-3 text-white ${className}`} {...rest} />;
}
