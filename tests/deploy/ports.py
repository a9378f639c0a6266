from tenthousand_cli.stack.folder import free_port


def unused_ports(count, *promised):
    """All different, though nothing listens on them yet."""
    ports = set()
    while len(ports) < count:
        ports |= {free_port()} - set(promised)
    return list(ports)
