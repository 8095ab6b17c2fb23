import { Alert, Button, Modal, type ModalProps, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

type Props = Pick<ModalProps, "title" | "size" | "onClose"> & {
  verb: string;
  isDisabled?: boolean;
  submit: () => Promise<unknown>;
  children: ReactNode;
};

/** It closes once the form has been taken, and otherwise says why it was not. */
export function FormDialog({ verb, isDisabled, submit, children, ...modal }: Props) {
  const send = useMutation({
    mutationFn: submit,
    onSuccess: modal.onClose,
    meta: { showsItsOwnError: true },
  });
  return (
    <Modal opened {...modal}>
      <Stack
        component="form"
        onSubmit={(event) => {
          event.preventDefault();
          send.mutate();
        }}
      >
        {children}
        {send.error && <Alert color="red">{send.error.message}</Alert>}
        <Button type="submit" loading={send.isPending} disabled={isDisabled}>
          {verb}
        </Button>
      </Stack>
    </Modal>
  );
}
