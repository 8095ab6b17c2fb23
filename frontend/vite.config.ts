import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  server: { proxy: { "/api": "http://127.0.0.1:8000" } },
  html: { cspNonce: "NONCE" }, // The server replaces it for each visit.
  build: { chunkSizeWarningLimit: 800 },
});
