/** Mantine's looks on the router's typed links. */

import { Anchor, type AnchorProps, Button, type ButtonProps, Menu, type MenuItemProps } from "@mantine/core";
import { createLink } from "@tanstack/react-router";
import type { ReactNode } from "react";

export const ButtonLink = createLink((props: ButtonProps) => <Button component="a" {...props} />);

export const MenuLink = createLink((props: MenuItemProps) => <Menu.Item component="a" {...props} />);

export const TextLink = createLink((props: AnchorProps & { children?: ReactNode }) => (
  <Anchor inherit underline="always" {...props} />
));
