'use client';

export default function Trouble() {
  return <p role="alert">This page could not be shown. Please try again later.</p>;
}
