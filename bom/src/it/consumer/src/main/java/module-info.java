module consumer {
    requires dev.weft;
    requires dev.weft.jucx;
}
