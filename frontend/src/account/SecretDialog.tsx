import { Button, CopyButton, Group, Modal, Text, TextInput } from "@mantine/core";

type Props = { title: string; about: string; secret: string; onClose: () => void };

/** A token or a link, which the server keeps only a hash of. */
export function SecretDialog({ title, about, secret, onClose }: Props) {
  return (
    <Modal opened onClose={onClose} title={title} size="xl" closeOnClickOutside={false}>
      <Text size="sm" mb="sm">
        {about} Copy it now: it cannot be shown again.
      </Text>
      <Group wrap="nowrap" gap="xs">
        <TextInput
          aria-label={title}
          value={secret}
          readOnly
          flex={1}
          data-autofocus
          onFocus={(event) => event.currentTarget.select()}
        />
        {/* Over plain HTTP, browsers give a page no clipboard. */}
        {isSecureContext && (
          <CopyButton value={secret}>
            {({ copied, copy }) => <Button onClick={copy}>{copied ? "Copied" : "Copy"}</Button>}
          </CopyButton>
        )}
      </Group>
    </Modal>
  );
}

export const absolute = (link: { url: string }) => new URL(link.url, location.origin).href;
