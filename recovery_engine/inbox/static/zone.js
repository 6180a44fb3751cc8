// Tells the server the browser's time zone, in which it then writes and reads every time.
// It runs before the page is shown, so that the one reload loses nothing that was typed.
{
  const name = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "";
  const zone = `${name}:${-new Date().getTimezoneOffset()}`;
  const stored = () => /(?:^|; )recovery_zone=([^;]*)/.exec(document.cookie)?.[1] ?? "UTC:0";
  if (stored() !== zone) {
    document.cookie = `recovery_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
    // A browser that keeps no cookies would reload for ever, and a form would be sent again.
    if (stored() === zone && document.currentScript.dataset.method === "GET") location.reload();
  }
}
