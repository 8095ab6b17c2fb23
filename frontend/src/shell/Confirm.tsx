import { Button, Group, Modal, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

type Props = {
  title: string;
  verb: string;
  act: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
};

export function Confirm({ title, verb, act, onClose, children }: Props) {
  const send = useMutation({ mutationFn: act, onSuccess: onClose });
  return (
    <Modal opened onClose={onClose} title={title}>
      <Text size="sm">{children}</Text>
      <Group justify="end" mt="lg">
        <Button variant="default" onClick={onClose} data-autofocus>
          Cancel
        </Button>
        <Button color="red.9" loading={send.isPending} onClick={() => send.mutate()}>
          {verb}
        </Button>
      </Group>
    </Modal>
  );
}
