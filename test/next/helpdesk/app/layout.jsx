import './globals.css';

export const metadata = { title: 'Helpdesk', icons: '/logo.svg' };

export default function Root({ children }) {
  return (
    <html lang="en">
      <body className="bg-white text-gray-900">{children}</body>
    </html>
  );
}
