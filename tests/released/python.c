/* The `python` of the image in registry/. It answers as a probe with one passing check does.
   gcc -Os -static -nostdlib -s -Wl,-n,--build-id=none -o python python.c */
static const char said[] =
    "{\"checks\": [\"python\"]}\n"
    "{\"name\": \"python\", \"status\": \"passed\", \"detail\": \"a stand-in\", \"seconds\": 0}\n";

void _start(void) {
    long call = 1; /* write */
    __asm__ volatile("syscall" : "+a"(call) : "D"(1), "S"(said), "d"(sizeof said - 1) : "rcx", "r11", "memory");
    __asm__ volatile("syscall" : : "a"(60), "D"(0)); /* exit */
}
