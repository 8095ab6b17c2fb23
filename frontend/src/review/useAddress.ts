import { useRouter } from "@tanstack/react-router";
import { useEffect } from "react";

/** Each change costs a render, and browsers refuse a page that makes many a second. */
const SETTLE_MS = 400;

/** Keeps the address in step with the view, so that a link or a reload opens the same thing. */
export function useAddress(search: object): void {
  const router = useRouter();
  const wanted = JSON.stringify(search);
  useEffect(() => {
    const { pathname } = router.latestLocation;
    const timer = setTimeout(() => {
      if (router.latestLocation.pathname === pathname)
        router.navigate({ to: ".", search: JSON.parse(wanted), replace: true, resetScroll: false });
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [router, wanted]);
}
