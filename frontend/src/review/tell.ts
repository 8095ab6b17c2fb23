import { notifications } from "@mantine/notifications";

/** A passing note. Saying the same again adds no second one. */
export const tell = (message: string) => void notifications.show({ id: message, message, color: "gray" });
