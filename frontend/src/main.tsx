import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./styles.css";

import { createTheme, MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/client";
import { router } from "./router";

const theme = createTheme({
  primaryColor: "yellow",
  primaryShade: 4,
  autoContrast: true,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  components: { CloseButton: { defaultProps: { "aria-label": "Close" } } },
  colors: {
    dark: [
      "#e6e9ee",
      "#c3c8d1",
      "#9aa2af",
      "#6f7784",
      "#3a414c",
      "#2c323b",
      "#21262d",
      "#171b21",
      "#12151a",
      "#0c0e12",
    ],
  },
});

// The content policy lets in only the style elements that carry the page's nonce. Dialogs' scroll lock
// looks for it under webpack's name.
const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";
Object.assign(globalThis, { __webpack_nonce__: nonce });

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <MantineProvider theme={theme} forceColorScheme="dark" getStyleNonce={() => nonce}>
      <Notifications position="top-center" limit={3} />
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
);
